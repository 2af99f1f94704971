"""The semidefinite learners of local learning: mirror descent in ``omd``, Algorithm 1 in ``ftrl``."""

"""Run a kernel from its Python source, with the very results that compiling it would give."""

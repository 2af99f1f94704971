"""The inverse of a small matrix, inside a kernel: a call to LAPACK costs more, and compiles slowly."""

import olframe


@olframe.kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
def invert(matrix: olframe.Floats) -> float:
    """Overwrite a positive definite matrix with its inverse, by Gauss-Jordan. Returns its determinant."""
    size, determinant = len(matrix), 1.0
    for pivot in range(size):
        determinant *= matrix[pivot, pivot]
        scale = 1 / matrix[pivot, pivot]
        matrix[pivot, pivot] = 1.0
        for b in range(size):
            matrix[pivot, b] *= scale
        for a in range(size):
            if a != pivot:
                amount = matrix[a, pivot]
                matrix[a, pivot] = 0.0
                for b in range(size):
                    matrix[a, b] -= amount * matrix[pivot, b]
    return determinant

"""What every other part rests on: array types, safe text and files, memory, threads and kernels."""

"""Point and box operations, one to a file, each beside the plain twin that it is tested against.

numba's cache does not see across files: after editing code that another kernel calls, delete __pycache__.
"""

"""Point and box operations, one to a file, each beside the plain twin that it is tested against."""

"""Object-aware augmentation (OAA) and virtual scan simulation (VSS)."""

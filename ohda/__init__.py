"""A 3D furniture detector for real indoor scans, trained without labelling any."""

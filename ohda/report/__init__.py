"""What people read and look at: metrics, curves, pictures and pages."""

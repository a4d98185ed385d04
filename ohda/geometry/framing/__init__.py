"""Finding a scan's up direction, floor, wall direction and unit from its surfaces."""

"""What every stage needs and no result depends on: errors, machine settings, workers, progress."""

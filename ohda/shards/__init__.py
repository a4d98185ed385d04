"""Scenes as parquet files, and the feed that turns them into batches."""

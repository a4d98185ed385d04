"""Meshes for generated rooms: a `collection` of files, and of Sweet Home 3D's `libraries`."""

"""Where rooms and scans come from: readers, the room generator and manifests."""

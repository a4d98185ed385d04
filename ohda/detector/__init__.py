"""VoteNet with an IoU head: network, losses, decoding and the model file."""

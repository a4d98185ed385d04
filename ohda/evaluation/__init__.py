"""Average precision by VoteNet's protocol."""

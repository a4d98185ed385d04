"""Average precision by VoteNet's protocol, and diagnostics of adaptation."""

"""What a learner should read again."""

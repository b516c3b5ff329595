"""Early warning: who may fail, and why."""

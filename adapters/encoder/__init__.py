"""Pretrained encoders: loading, running, caching and fine-tuning them."""

"""The methods that score terms on slides, one to a module. `pipeline.METHODS` lists them."""

"""One way of scoring terms on slides a module; `model.METHODS` lists them."""

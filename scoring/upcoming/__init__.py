"""Forecasts which topics the next lecture will continue. Start at `forecast.upcoming_topics`."""

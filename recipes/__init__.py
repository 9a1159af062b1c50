"""Seeded commands that build the shipped models and repeat the experiments behind them."""

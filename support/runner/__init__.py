"""Run any experiment resumably, and keep its rows. It knows no method and no graph."""

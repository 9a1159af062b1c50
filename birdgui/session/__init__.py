"""An open project as every page sees it. It knows no widget."""

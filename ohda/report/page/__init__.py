"""Self-contained HTML pages. Python describes every figure, and page.js hands them to Plotly."""

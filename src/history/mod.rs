//! One HTML page from past reports.

"""Facts of whole articles: frames propose them, and a trained scorer decides."""

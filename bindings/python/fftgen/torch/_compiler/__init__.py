"""The backend of `torch.compile`. `backend.py` is the place to start."""

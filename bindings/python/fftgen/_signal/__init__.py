"""Signal processing: filters, and what works on the frames of a signal."""

"""Which book a reading is."""

"""The estimate of the band edges."""

"""Band edges from first principles: reading, running and aligning Quantum ESPRESSO and VASP."""

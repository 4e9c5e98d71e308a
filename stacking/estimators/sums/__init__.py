"""The parts of `Stacker`, whose model is a weighted sum of measures and evolved terms."""

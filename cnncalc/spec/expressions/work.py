from .scope import WorkMeter as WorkMeter

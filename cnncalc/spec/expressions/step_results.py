from .scope import StepResult as StepResult

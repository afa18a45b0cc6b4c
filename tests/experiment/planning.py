from smtflow.experiment.layers import parse_override
from smtflow.experiment.run import Run


def plan(folder, *assignments):
    return Run(folder / "config.yaml", [parse_override(text) for text in assignments]).experiments["main"]

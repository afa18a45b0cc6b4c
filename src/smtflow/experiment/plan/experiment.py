"""The jobs of one experiment, each planned after those that it reads."""

from smtflow.experiment.inputs import Inputs
from smtflow.experiment.plan.corpus import plan_corpus, plan_links, plan_selection
from smtflow.experiment.plan.models import plan_guesses, plan_models
from smtflow.experiment.plan.planner import Experiment, Planner
from smtflow.experiment.plan.report import plan_analysis
from smtflow.experiment.plan.translation import plan_regression, plan_translation
from smtflow.settings.config import Config


def plan_experiment(config: Config, inputs: Inputs) -> Experiment:
    planner = Planner(config, inputs)
    plan_corpus(planner)
    plan_selection(planner)
    plan_links(planner)
    plan_guesses(planner)
    plan_models(planner)
    plan_translation(planner)
    plan_regression(planner)
    plan_analysis(planner)
    return planner.experiment

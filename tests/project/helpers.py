from cpcer_desktop.formats import Source
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.inputs import find_inputs
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide


def pair_of(reference, hypothesis, rules=None):
    """Each side is a text or a path."""
    pair = Pair(rules)
    pair.start_over(
        *(
            PairSide(source=Source(side_text)) if isinstance(side_text, str) else PairSide(side_text)
            for side_text in (reference, hypothesis)
        )
    )
    pair.history.clear()
    return pair


def delivery_of(folder, rules=None):
    delivery = Delivery(rules)
    delivery.add(find_inputs({side: [folder / side] for side in ("ref", "hyp") if (folder / side).exists()}))
    return delivery


def rescore(pair):
    pair.set_result(inspect_job(pair.job()).to_result())
    return pair.result.summary


def scored(work):
    """In this process, which is quicker than starting workers."""
    for pair in work.pending:
        rescore(pair)
    return work.totals()


def ids(pair):
    """The errors' ids, by the reference's words."""
    rescore(pair)
    return {error.reference: error.id for error in inspect_job(pair.job()).errors}


def counts(metrics):
    return metrics.plain.errors, metrics.cp.errors, metrics.cp.length


def collect(paths, side):
    return find_inputs({side: paths})[side]

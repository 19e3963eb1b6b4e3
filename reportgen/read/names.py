"""What columns are commonly called."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# In order of trust: a later group is looked at only where no column has a name from an earlier one.
FITNESS = (
    words(
        "fitness fitnessvalue fitnessvalues fit objective objectivevalue objectivefunction obj objval "
        "objvalue fval fvalue fx fun funcvals functionvalue rawy"
    ),
    words("f value cost loss score error energy reward accuracy target profit result"),
    words(
        "best bestfitness fitnessbest bestf fbest bestvalue bestcost bestloss bestscore bestobjective "
        "bestval bestsofar besty minfitness maxfitness fmin fopt"
    ),
)
OVERALL = words("f value score target result")  # these sum up whatever was measured beside them
ALSO_SETTINGS = words("obj fit f fun target")  # beside columns that are marked as results
RUN = (
    words("run runs runid runno runnr runnumber runnum runindex runidx runname"),
    words("rep repeat repetition replicate replication restart"),
    words("seed randomseed rngseed"),
    words("study studyname experiment experimentid"),
)
GENERATION = words("generation generations gen ngen genno gennr genid generationid generationnumber")
STEP = words("iteration iterations iter niter nit it itr step epoch round")
EVALUATIONS = words(
    "evaluations evaluation evals eval neval nevals nfev nfe fes fevals functionevaluations evalcount "
    "evaluationcount numevals evalid evaluationnumber"
)
TRIAL = words("number trial trialnumber trialid trialno trialindex")
# What people call a trial comes before what machines do.
TRIAL_NAME = ("tagsmlflowrunname", "runname", "trialname", "name", "trialid", "runid", "id", "uuid")
ALGORITHM = (words("algorithm algo alg algorithmname"), words("optimiser optimizer solver method sampler"))
PROBLEM = (words("problem problemname problemid"), words("function func fid functionid benchmark"))
INSTANCE = words("instance iid instanceid dim dimension dimensions")
CONTEXT = words(
    "dataset datasetname datasets task taskname env envname environment corpus workload ticker symbol "
    "station subject patient scenario problemsize inputsize matrixsize benchmark file filename cities "
    "ncities numcities testcase asset"
)
REPEAT = words("seed randomseed rngseed randomstate fold cvfold rep repetition replicate replication")
VIOLATION = words("violation violations cv maxcv constraintviolation constrviolation totalviolation")
FEASIBLE = words("feasible isfeasible feas")
STATE = words("state status trialstatus")
FINISHED = words("complete completed finished done ok success")
FAILED = words("fail failed failure error crash crashed timeout")
UNFINISHED = words("pruned running waiting pending abandoned cancelled")
UNTRIED = words("pending running waiting queued planned todo tbd")  # in place of a result
MAYBE_VARIABLES = words("step round epoch it number iterations repeat")
POSITION = words(
    "x solution position genome genotype chromosome genes individual bits bitstring params xbest"
)
PHASE = words(
    "phase stage source sampler pointtype trialtype"
)  # of the search, where it labels blocks of rows
MEMBER = words("individual ind indiv member particle agent candidate solution popindex")

ROW_INDEX = re.compile(r"unnamed(0|index)|indexlevel0|index|idx|id|row|no|nr")
IDENTIFIER = re.compile(
    r"unnamed(\d*|index)|level0|indexlevel\d+|id|uuid|idx|index|row|rowno|no|nr|rank|parents?\d*|worker|pid|host"
)
TIME = re.compile(
    r"(wall|wallclock|cpu|run|elapsed|eval|evaluation|total|start|end|exec|execution|compute|fit)?"
    r"(time|clock|duration|elapsed|seconds|secs)(s|ms|sec|secs|seconds|taken|elapsed)?|timestamp.*|date|datetime.*"
)
CONSTRAINT = re.compile(
    r"(constraints?|constr|cons|con|ineq|eq|cv)\d*|.*(constraint|violation).*(?<!factor)(?<!weight)"
    r"|(best|total)?penalty"
)
OBJECTIVE = re.compile(r"(f|obj|objective|fitness|fit|values?)\d+")
STATISTIC = re.compile(
    r"(best|worst|mean|avg|average|median|std|min|max)(sofar)?(f|fit|value|cost|loss|score|obj|objective|y)?"
    r"|.*fitness.*|diversity|popsize|populationsize|notes?|comments?|remarks?"
)
NUMBERED = re.compile(r"(x|var|variable|gene|bit|param)?\d+")


def key(name: str) -> str:
    """A column's name without its case, punctuation or trailing unit: 'Run No.' gives 'runno'."""
    bare = re.sub(r"(?<=\S)\s*(\([^()\d]*\)|\[[^\[\]\d]*\])$", "", name.strip())
    return re.sub(r"[\W_]", "", bare.casefold())


def state(word: str) -> str:
    return word.casefold().removeprefix("trialstate.")


def is_known(name: str) -> bool:
    groups = (*FITNESS, *RUN, GENERATION, STEP, EVALUATIONS, TRIAL)
    return any(key(name) in group for group in groups) or bool(OBJECTIVE.fullmatch(key(name)))

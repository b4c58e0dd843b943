from . import automata as automata, learners as learners, queries as queries, zulu as zulu
from .automata.analysis import (
    LTL as LTL,
    Always as Always,
    Never as Never,
    diff as diff,
    findings as findings,
    read_properties as read_properties,
)
from .automata.balls import Ball as Ball
from .automata.choosing import (
    MDP as MDP,
    NondeterministicMealy as NondeterministicMealy,
    Strategy as Strategy,
)
from .automata.errors import (
    FormatError as FormatError,
    LimitError as LimitError,
    ModelError as ModelError,
    QueristError as QueristError,
    UsageError as UsageError,
)
from .automata.formats import load as load, save as save
from .automata.formats.aalpy import from_aalpy as from_aalpy, to_aalpy as to_aalpy
from .automata.languages import NestedAutomaton as NestedAutomaton, TextDFA as TextDFA
from .automata.machines import (
    DFA as DFA,
    Mealy as Mealy,
    Moore as Moore,
    random_dfa as random_dfa,
    random_mealy as random_mealy,
    random_moore as random_moore,
)
from .automata.parts import MealyProduct as MealyProduct
from .automata.nfa import NFA as NFA
from .automata.probabilistic import (
    END as END,
    PFA as PFA,
    EmptyLanguageError as EmptyLanguageError,
    WeightedAutomaton as WeightedAutomaton,
    cross_entropy as cross_entropy,
    euclidean_distance as euclidean_distance,
    kl_divergence as kl_divergence,
    random_pfa as random_pfa,
    total_variation as total_variation,
    uniform_pfa as uniform_pfa,
)
from .automata.regex import regex_dfa as regex_dfa
from .automata.samples import Sample as Sample, Trace as Trace, read_sample as read_sample
from .automata.symbols import UNKNOWN as UNKNOWN
from .automata.text import TEXT as TEXT
from .automata.transducers import Transducer as Transducer, random_transducer as random_transducer
from .automata.trees import (
    Grammar as Grammar,
    Tree as Tree,
    TreeAutomaton as TreeAutomaton,
    random_tree_automaton as random_tree_automaton,
)
from .benchmarking import Benchmark as Benchmark, bench as bench
from .checking import check as check, export_pytest as export_pytest, write_junit as write_junit
from .checking.strategies import replay as replay
from .covering import (
    Coverage as Coverage,
    Empirical as Empirical,
    Product as Product,
    Sampler as Sampler,
    Uniform as Uniform,
    cover as cover,
    cover_binary as cover_binary,
    cover_outputs as cover_outputs,
    plot_coverage as plot_coverage,
    separation_dimension as separation_dimension,
    shortest_witnesses as shortest_witnesses,
)
from .inference import infer as infer, infer_in_detail as infer_in_detail
from .learners.budgeted import Budgeted as Budgeted
from .learners.result import Result as Result
from .learners.text import MutationTester as MutationTester
from .learning import learn as learn
from .queries.budget import StopReason as StopReason
from .queries.equivalence import (
    Chain as Chain,
    DefaultTester as DefaultTester,
    ExactEquivalence as ExactEquivalence,
    GivenWords as GivenWords,
    HybridADS as HybridADS,
    PACEquivalence as PACEquivalence,
    RandomWalk as RandomWalk,
    RandomWords as RandomWords,
    RandomWp as RandomWp,
    ShortWords as ShortWords,
    WMethod as WMethod,
    WpMethod as WpMethod,
)
from .queries.errors import (
    JournalError as JournalError,
    LateReply as LateReply,
    NondeterminismError as NondeterminismError,
    StaleJournalError as StaleJournalError,
    SystemFault as SystemFault,
    Unavailable as Unavailable,
)
from .queries.oracles import (
    Metered as Metered,
    OracleEquivalence as OracleEquivalence,
    Prefix as Prefix,
    Teacher as Teacher,
)
from .queries.structural import TreeSystem as TreeSystem
from .queries.systems.aalpy_sul import AalpySystem as AalpySystem
from .queries.systems.connectors import (
    Command as Command,
    Http as Http,
    Program as Program,
    Serial as Serial,
    Tcp as Tcp,
    Udp as Udp,
    Unix as Unix,
    WebSocket as WebSocket,
    connect as connect,
)
from .queries.systems.methods import Methods as Methods
from .queries.systems.parser import Parser as Parser
from .queries.oracles.person import Operator as Operator, Person as Person
from .reports import as_json as as_json, report as report
from .traces import read_traces as read_traces

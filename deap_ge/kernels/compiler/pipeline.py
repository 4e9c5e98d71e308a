"""The passes that take a kernel from bytecode to machine code."""

import gc
from functools import cache
from typing import Any

from numba.core import compiler, errors, imputils, lowering, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.typeinfer import TypeInferer

from .builtins import Call, builtin_call
from .linking import CalleeLibrary, KernelLibrary


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's pipeline, less the passes for closures, `with`, unrolling and array expressions."""

    def define_pipelines(self) -> list[Any]:
        passes = _Passes("kernel")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.RewriteSemanticConstants,
            untyped_passes.DeadBranchPrune,
            untyped_passes.GenericRewrites,
            untyped_passes.RewriteDynamicRaises,
            untyped_passes.ReconstructSSA,
            _InferTypes,
            typed_passes.PreLowerStripPhis,
            typed_passes.IRLegalization,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        library = CalleeLibrary if self.state.flags.no_compile else KernelLibrary
        self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
        # Compiling makes millions of objects that live to its end, so collecting finds little.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


def _own_call(context: Any, function: Any, arguments: tuple[Any, ...]) -> Call | None:
    """How to call a function with arguments of these types; None leaves it to Numba."""
    if isinstance(function, types.Function):
        return builtin_call(context, function.typing_key, arguments)
    if isinstance(function, types.Dispatcher):
        callee = function.dispatcher
        is_ours = callee._compiler.pipeline_class is KernelCompiler
        if is_ours and len(arguments) == callee.py_func.__code__.co_argcount:
            return _call_of(callee, tuple(map(_widened, arguments)))
    return None


def _widened(kind: Any) -> Any:
    """A constant or an int32 is passed as the int64 that arithmetic would make of it."""
    return types.int64 if kind == types.int32 else types.unliteral(kind)


@cache
def _call_of(callee: Any, arguments: tuple[Any, ...]) -> Call:
    target, flags = callee.targetdescr, compiler.Flags()
    target.options.parse_as_flags(flags, callee.targetoptions)
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = target.typing_context, target.target_context
    pipeline = KernelCompiler(*contexts, None, arguments, None, flags, {})
    compiled = pipeline.compile_extra(callee.py_func)
    write_call = imputils.user_function(compiled.fndesc, [])

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.add_linking_libs([compiled.library])
        return write_call(context, builder, signature, values)

    return Call(compiled.signature, write)


class _Passes(PassManager):  # type: ignore[misc]
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Run a pass, without the checks and reports that serve those who write passes."""
        step.analysis = self._analysis
        step.run_pass(state)


class _Inferer(TypeInferer):  # type: ignore[misc]
    """Inference asks about each call again and again, until no type changes."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._signatures: dict[Any, Any] = {}

    def resolve_call(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return super().resolve_call(function, arguments, keywords)
        call = function, tuple(arguments)
        if call not in self._signatures:
            own = _own_call(self.context, *call)
            self._signatures[call] = own.signature if own else super().resolve_call(*call, keywords)
        return self._signatures[call]


@register_pass(mutates_CFG=True, analysis_only=False)
class _InferTypes(FunctionPass):  # type: ignore[misc]
    _name = "deap_ge_infer_types"

    def __init__(self) -> None:  # abstract in Numba's class
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code, warnings = state.func_ir, errors.WarningsFixer(errors.NumbaWarning)
        inferer, stack = _Inferer(state.typingctx, code, warnings), state.typingctx.callstack
        with stack.register(state.targetctx.target, inferer, code.func_id, state.args), warnings:
            for place, (name, kind) in enumerate(zip(code.arg_names, state.args, strict=True)):
                inferer.seed_argument(name, place, kind)
            inferer.build_constraint()
            inferer.propagate()
            state.typemap, state.return_type, state.calltypes = inferer.unify()
        return True


class _Lower(lowering.Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        if self.flags.no_compile and not (self.flags.forceinline or self.flags.nrt):
            self.function.attributes.add("noinline")  # a subroutine

    def _lower_call_normal(self, function: Any, call: Any, signature: Any) -> Any:
        own = None if call.kws else _own_call(self.context.typing_context, function, signature.args)
        if own is None:
            return super()._lower_call_normal(function, call, signature)
        values = self.fold_call_args(function, signature, call.args, call.vararg, call.kws)
        return own.write(self.context, self.builder, signature, values)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "deap_ge_lowering"
    lowering_class = _Lower

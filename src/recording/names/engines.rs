//! The insides of virtual machines: V8, HotSpot, CPython, Ruby's and .NET's.

use super::table::{Table, classify};
use super::{Description, Origin};

/// Generated code, whose names are not symbols of any language.
static STUBS: Table = Table::new(
    "Interpreter StubRoutines* call_stub I2C/C2I* vtable~* itable~* *~Runtime1~stub *_Java
    flush_icache_stub resolve_opt_virtual_call resolve_virtual_call resolve_static_call
    (program) (root) stub<* GenerateResolveStub* GenerateDispatchStub* GenerateLookupStub*",
);
static PLUMBING: Table = Table::new(
    "Builtins_JS* Builtins_CEntry* Builtins_Call* Builtins_Construct* Builtins_Interpreter*
    Builtins_Baseline* Builtins_ArgumentsAdaptor* Builtins_Adaptor* Builtins_AsyncFunction*
    Builtins_Promise* Builtins_RunMicrotasks* Builtins_ArrayForEach Builtins_ArrayMap
    v8::internal::Execution::* v8::internal::Invoke v8::Function::Call node::Start*
    node::InternalMakeCallback node::MakeCallback node::NodeMainInstance::* node::SpinEventLoop*
    JavaCalls::* JavaMain ThreadJavaMain JavaThread::run JavaThread::thread_main_inner
    Thread::call_run thread_native_entry java_start jni_invoke* jni_CallStatic*
    _PyEval_* PyEval_Eval* _PyFunction_Vectorcall _PyObject_Call* _PyObject_MakeTpCall
    _PyObject_Vectorcall* _PyObject_FastCall* PyObject_Call* PyObject_Vectorcall* method_vectorcall*
    cfunction_* py_trampoline* Py_RunMain Py_BytesMain pymain_* PyRun_* _PyRun_* pyrun_*
    vm_exec* vm_call_* vm_sendish rb_vm_exec rb_yield* rb_funcall* ruby_run_node CallDescrWorker*",
);
static RUNTIME: Table = Table::new(
    "v8::internal::compiler::* v8::internal::maglev::* v8::internal::baseline::*
    v8::internal::interpreter::* v8::internal::Heap* v8::internal::Scaveng* v8::internal::Mark*
    v8::internal::Minor* v8::internal::Concurrent* v8::internal::Sweeper* v8::internal::Incremental*
    v8::internal::Compil* v8::internal::Optimiz* v8::internal::Deoptimiz* v8::internal::Parser*
    v8::internal::Runtime_Compile* v8::platform::* Builtins_CompileLazy* heap::base::* cppgc::*
    G1Par* G1Conc* G1CM* G1Coll* G1Rem* G1Scan* G1Evac* G1Full* G1Young* G1Service* g1_post_*
    ZBarrier* ZMark* Shenandoah* PSScavenge* PSPromotion* PSParallel* ParallelTaskTerminator::*
    GCTaskThread::* GangWorker::* ConcurrentGCThread::* VMThread::* VM_Operation::* Safepoint*
    CompileBroker::* C2Compiler::* Compile::* Compilation::* PhaseChaitin::* PhaseIdealLoop::*
    PhaseIterGVN::* PhaseCFG::* PhaseIFG::* PhaseLive::* PhaseOutput::* PhaseCCP::* LinearScan::*
    ConnectionGraph::* Parse::do_* ParseGenerator::* ciEnv::* ciMethod::* ciTypeFlow::*
    InterpreterRuntime::* SharedRuntime::* OptoRuntime::* Runtime1::* MemAllocator::* InstanceKlass::*
    SystemDictionary::* ClassFileParser::* LinkResolver::* Threads::create_vm JNI_CreateJavaVM
    gc_collect_main _PyGC_* deduce_unreachable visit_decref visit_reachable rb_gc_* gc_sweep_step
    HeapRegion* CardTable* ClassLoaderData* KlassFactory::* ClassVerifier::* Jfr* Jvmti* nmethod::*
    OopOop* PhaseGVN::* PhaseCoalesce::* InlineTree::* ciBytecodeStream::* VM_ParallelGC* VM_G1*
    WKS::* SVR::*",
);
static LIBRARY: Table = Table::new(
    "v8::* node::* icu_* unibrow::* Builtins_* JVM_* Java_java_* Java_sun_* Java_jdk_* jni_* Unsafe_*
    *_arraycopy _Py* PyObject_* PyUnicode_* PyDict_* PyList_* PyLong_* PyTuple_* PyFloat_* PyNumber_*
    PyBytes_* PyType_* PyMem_* PyImport_* PyIter_* Py_* rb_ary_* rb_str_* rb_hash_*
    localeCompare toLocaleString toLocaleDateString toLocaleTimeString DateTimeFormat NumberFormat
    toISOString fromCodePoint fromCharCode structuredClone createUnsafeArrayBuffer utf8Write utf8Slice
    writeUtf8String byteLengthUtf8 runMicrotasks internalModuleStat compileForInternalLoader",
);
const BUILTIN_PREFIXES: [&str; 4] = ["Builtins_", "Builtin:", "Stub:", "BytecodeHandler:"];

pub fn describe_stub(name: &str) -> Option<Description> {
    if name == "(garbage collector)" {
        return Some(Description::verbatim(name, Origin::Runtime));
    }
    if STUBS.has(name) {
        return Some(Description::verbatim(name, Origin::Plumbing));
    }
    let label = BUILTIN_PREFIXES
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))?;
    // A second colon makes it a C++ class called `Stub`.
    if label.starts_with(':') {
        return None;
    }
    if name.starts_with("Stub:") || name.starts_with("BytecodeHandler:") {
        return Some(Description::new(name, label, Origin::Plumbing));
    }
    let identity = format!("Builtins_{label}");
    let origin = origin(&identity).unwrap_or(Origin::Library);
    Some(Description::new(identity, label, origin))
}

pub fn origin(identity: &str) -> Option<Origin> {
    let tables = [
        (&PLUMBING, Origin::Plumbing),
        (&RUNTIME, Origin::Runtime),
        (&LIBRARY, Origin::Library),
    ];
    classify(identity, &tables)
}

//! What runtimes call their own parts, and the calls in which a thread only waits.

use super::table::Table;
use super::{Description, Origin};

/// Something that a process does besides running the program's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Compiling,
    Collecting,
    Loading,
    Waiting,
}

impl Activity {
    pub const ALL: [Self; 4] = [
        Self::Compiling,
        Self::Collecting,
        Self::Loading,
        Self::Waiting,
    ];

    pub fn in_a_sentence(self) -> &'static str {
        match self {
            Self::Compiling => "the JIT compiler",
            Self::Collecting => "the garbage collector",
            Self::Loading | Self::Waiting => self.label(),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Compiling => "JIT compiler",
            Self::Collecting => "garbage collector",
            Self::Loading => "loading modules",
            Self::Waiting => "waiting",
        }
    }
}

/// Linux cuts a thread's name to 15 bytes, hence the prefixes.
static COMPILER_THREADS: Table = Table::new("C1~Compiler* C2~Compiler* JVMCI* .NET~Tiered*");
static COLLECTOR_THREADS: Table = Table::new(
    "GC~Thread* G1~* VM~Thread ZWorker* ZDirector ZDriver* Shenandoah* ParGC* .NET~BGC .NET~Server~GC",
);
static COMPILER: Table = Table::new(
    "CompileBroker::* C2Compiler::* Compile::* Compilation::* PhaseChaitin::* PhaseIdealLoop::*
    v8::internal::compiler::* v8::internal::maglev::* v8::internal::baseline::* v8::internal::wasm::Execute*
    v8::internal::Optimiz* v8::internal::Runtime_CompileOptimized* v8::internal::Compiler::CompileOptimized*
    v8::internal::Compiler::CompileBaseline* v8::internal::Compiler::FinalizeTurbofan*
    TieredCompilationManager::* MethodDesc::JitCompileCode* rb_yjit_compile* rb_yjit_iseq_gen*",
);
static COLLECTOR: Table = Table::new(
    "(garbage~collector) (garbage~collection) (marking) (sweeping) [GC~*
    v8::internal::Heap::CollectGarbage* v8::internal::Heap::PerformGarbageCollection v8::internal::Scaveng*
    v8::internal::MarkCompact* v8::internal::Minor* v8::internal::ConcurrentMarking* v8::internal::Sweeper*
    v8::internal::IncrementalMarking* v8::internal::PageEvacuation* v8::internal::PointersUpdating*
    GangWorker::* GCTaskThread::* ConcurrentGCThread::* G1Par* G1Conc* G1CM* VM_G1* VM_ParallelGC* VM_GenCollect*
    runtime.gcBgMarkWorker* runtime.gcAssistAlloc* runtime.gcDrain* runtime.gcStart* runtime.gcMark* runtime.bgsweep
    runtime.bgscavenge runtime.sweepone runtime.wbBufFlush* runtime._GC
    gc_collect_main gc_collect_with_callback _PyGC_Collect* garbage_collect gc_sweep_step gc_marks*
    WKS::* SVR::* System.GC.Collect",
);
static LOADER: Table = Table::new(
    "_dl_start* dl_main _dl_init _dl_open _dl_runtime_resolve* dyld4::prepare* runtime.doInit*
    node::Initialize* node::CreateEnvironment Threads::create_vm Py_Initialize*

    java.lang.ClassLoader.loadClass jdk.internal.loader.* SystemDictionary::* ClassFileParser::*
    PyImport_Import* System.Runtime.Loader.* Kernel#require* require~* require_relative~*",
);
static LOADER_FILES: Table = Table::new(
    "node:internal/modules/* node:internal/bootstrap/* internal/modules/* <frozen~importlib* <frozen~zipimport>
    <frozen~site>",
);
static WAITS: Table = Table::new(
    "System.Threading.WaitHandle.* System.Threading.Monitor.Wait System.Threading.Monitor.ObjWait
    System.Threading.Thread.Sleep* System.Threading.Thread.Join System.Threading.LowLevelLifoSemaphore.Wait*
    System.Threading.ManualResetEventSlim.Wait System.Threading.SemaphoreSlim.Wait*
    System.Threading.PortableThreadPool.IOCompletionPoller.Poll System.Net.Sockets.SocketAsyncEngine.EventLoop
    System.Windows.Threading.Dispatcher.GetMessage System.IO.StdInReader.ReadKey
    java.lang.Object.wait* java.lang.Thread.sleep* jdk.internal.misc.Unsafe.park sun.misc.Unsafe.park
    java.lang.ref.Reference.waitForReferencePendingList sun.nio.ch.EPoll.wait sun.nio.ch.KQueue.poll
    sun.nio.ch.Net.accept sun.nio.ch.Net.poll runtime.gopark runtime.futexsleep runtime.notesleep
    epoll_wait epoll_pwait pthread_cond_wait pthread_cond_timedwait __futex_abstimed_wait* nanosleep
    clock_nanosleep waitpid wait4 Kernel#sleep* Thread#join* Thread::Queue#pop*",
);
/// Node's functions that wait for a child process. An npm script's parent spends its life in them.
static NODE_WAITS: Table = Table::new("spawnSync");

pub fn of_thread(name: &str) -> Option<Activity> {
    let tables = [
        (&COMPILER_THREADS, Activity::Compiling),
        (&COLLECTOR_THREADS, Activity::Collecting),
    ];
    first_match(name, &tables)
}

pub fn of_function(about: &Description) -> Option<Activity> {
    if about.origin >= Origin::Dependency && !about.identity.starts_with(['(', '[']) {
        return None;
    }
    let path = about.place.as_ref().map_or("", |place| &place.path);
    if LOADER_FILES.has(path) {
        return Some(Activity::Loading);
    }
    if path.starts_with("node:") && NODE_WAITS.has(&about.label) {
        return Some(Activity::Waiting);
    }
    let tables = [
        (&COMPILER, Activity::Compiling),
        (&COLLECTOR, Activity::Collecting),
        (&LOADER, Activity::Loading),
        (&WAITS, Activity::Waiting),
    ];
    first_match(&about.identity, &tables)
}

fn first_match(name: &str, tables: &[(&Table, Activity)]) -> Option<Activity> {
    let found = tables.iter().find(|(table, _)| table.has(name));
    found.map(|&(_, activity)| activity)
}

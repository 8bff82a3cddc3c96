//! What runtimes call their own parts, and the calls in which a thread only waits.

use super::table::Table;
use super::{Description, Origin, Place, python};

/// Something that a process does besides running the program's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Activity {
    Compiling,
    Collecting,
    Loading,
    Waiting,
    /// Waiting for work or for a timer, which no one is held up by.
    Idling,
}

/// When a frame of a wait shows that its thread is waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waits {
    /// In all that it calls, but only a sample on the clock finds it so.
    Asleep,
    /// Only as the innermost frame. An event loop also calls the work.
    Innermost,
    /// Always: it uses the CPU to wait.
    Spinning,
}

impl Activity {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn in_a_sentence(self) -> &'static str {
        match self {
            Self::Compiling => "the JIT compiler",
            Self::Collecting => "the garbage collector",
            Self::Loading | Self::Waiting | Self::Idling => self.label(),
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Compiling => "JIT compiler",
            Self::Collecting => "garbage collector",
            Self::Loading => "loading modules",
            Self::Waiting => "waiting",
            Self::Idling => "idle waiting",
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
/// A thread in one of these may be waiting for a lock, or for work.
static WAITS: Table = Table::new(
    "System.Threading.WaitHandle.* System.Threading.ManualResetEventSlim.Wait System.Threading.SemaphoreSlim.Wait*
    jdk.internal.misc.Unsafe.park sun.misc.Unsafe.park runtime.gopark runtime.futexsleep __futex_abstimed_wait*",
);
/// A thread in one of these waits for work, for a timer or for other threads to finish.
static IDLE_WAITS: Table = Table::new(
    "System.Threading.Monitor.Wait System.Threading.Monitor.ObjWait
    System.Threading.Thread.Sleep* System.Threading.Thread.Join System.Threading.LowLevelLifoSemaphore.Wait*
    System.Threading.PortableThreadPool.IOCompletionPoller.Poll System.Net.Sockets.SocketAsyncEngine.EventLoop
    System.Windows.Threading.Dispatcher.GetMessage System.IO.StdInReader.ReadKey
    java.lang.Object.wait* java.lang.Thread.sleep* java.lang.ref.Reference.waitForReferencePendingList
    java.lang.ref.ReferenceQueue.remove java.util.concurrent.ThreadPoolExecutor.getTask
    java.util.concurrent.ThreadPoolExecutor.awaitTermination java.util.concurrent.ForkJoinPool.awaitWork
    java.util.concurrent.LinkedBlockingQueue.take java.util.concurrent.ArrayBlockingQueue.take
    java.util.concurrent.LinkedBlockingQueue.poll java.util.concurrent.ArrayBlockingQueue.poll
    java.util.concurrent.SynchronousQueue.take java.util.concurrent.SynchronousQueue.poll
    java.util.concurrent.DelayQueue.take java.util.concurrent.CountDownLatch.await java.util.concurrent.TimeUnit.sleep
    sun.nio.ch.EPoll.wait sun.nio.ch.KQueue.poll sun.nio.ch.Net.accept sun.nio.ch.Net.poll
    runtime.notesleep runtime.chanrecv* runtime.selectgo sync.(*WaitGroup).Wait sync.(*Cond).Wait
    epoll_wait epoll_pwait pthread_cond_wait pthread_cond_timedwait pthread_join nanosleep clock_nanosleep waitpid wait4
    __x64_sys_epoll_* __x64_sys_clock_nanosleep __x64_sys_wait4 __arm64_sys_epoll_* __arm64_sys_clock_nanosleep worker_thread
    Kernel#sleep* Thread#join* Thread::Queue#pop*",
);
/// Node's functions that wait for a child process, as an npm script's parent does all its life, or for a debugger.
static NODE_WAITS: Table = Table::new("spawnSync inspectorWaitForDebugger inspectorOpen");
static YIELDS: Table = Table::new(
    "sched_yield __sched_yield __GI___sched_yield __x64_sys_sched_yield __arm64_sys_sched_yield swtch_pri cthread_yield
    SwitchToThread NtYieldExecution java.lang.Thread.yield* runtime.osyield",
);

pub fn of_thread(name: &str) -> Option<Activity> {
    let tables = [
        (&COMPILER_THREADS, Activity::Compiling),
        (&COLLECTOR_THREADS, Activity::Collecting),
    ];
    first_match(name, &tables)
}

pub fn waits(about: &Description) -> Waits {
    match &about.place {
        Some(Place { function, path, .. })
            if python::waits(function, path) || python::is_named_for_waiting(function, path) =>
        {
            Waits::Innermost
        }
        None if YIELDS.has(&about.identity) => Waits::Spinning,
        _ => Waits::Asleep,
    }
}

pub fn of_function(about: &Description) -> Option<Activity> {
    if about.waits != Waits::Asleep {
        return Some(Activity::Waiting);
    }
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
        (&IDLE_WAITS, Activity::Idling),
    ];
    first_match(&about.identity, &tables)
}

fn first_match(name: &str, tables: &[(&Table, Activity)]) -> Option<Activity> {
    let found = tables.iter().find(|(table, _)| table.has(name));
    found.map(|&(_, activity)| activity)
}

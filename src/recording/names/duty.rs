//! Whether a function's name says that it runs while a program starts or ends.

use super::table::Table;
use super::{Description, Duty, Origin, text};

static START_UP: Table = Table::new(
    "_dl_* dl_main do_lookup_x elf_machine_* elf_dynamic_* call_init dyld* _GLOBAL__sub_I* __libc_csu_init
    __static_initialization_* __cxx_global_var_init* load_elf_binary do_execve* __x64_sys_execve
    java.lang.ClassLoader.* java.net.URLClassLoader* jdk.internal.loader.*
    sun.launcher.* jdk.internal.module.* SystemDictionary::* ClassFileParser::* Threads::create_vm
    JNI_CreateJavaVM InitializeJVM runtime.doInit* runtime.schedinit Py_Initialize* pymain_init
    PyImport_* ruby_init* ruby_setup ruby_options coreclr_initialize System.Runtime.Loader.*
    node::Initialize* node::Realm::* node::builtins::* node::CreateEnvironment v8::Isolate::Initialize
    v8::internal::Snapshot::* require~* require_relative~* Kernel#require* <top~(required)>*",
);
static LOADERS: Table = Table::new(
    "node:internal/modules/* node:internal/bootstrap/* node:internal/process/pre_execution
    internal/modules/* <frozen~importlib* <frozen~zipimport> <frozen~site>",
);
static SHUT_DOWN: Table = Table::new(
    "exit _exit __GI_exit __GI__exit atexit __run_exit_handlers __cxa_finalize _dl_fini _dl_call_fini
    __do_global_dtors_aux do_exit do_group_exit exit_mm exit_mmap __x64_sys_exit* std::process::exit
    os.Exit java.lang.Shutdown.* java.lang.System.exit jni_DestroyJavaVM Threads::destroy_vm before_exit
    Py_Finalize* ruby_cleanup rb_ec_cleanup coreclr_shutdown* node::FreeEnvironment node::RunAtExit",
);
static START_WORDS: Table = Table::new(
    "init initialize initialise setup startup boot bootstrap warm warmup prewarm preload load configure",
);
static END_WORDS: Table =
    Table::new("exit atexit shutdown teardown cleanup finalize finalise deinit");
/// These run for each object throughout a program's life, so they are not start-up or shut-down.
static CONSTRUCTORS: Table = Table::new("<init> __init__ __post_init__ __exit__ __aexit__");

pub fn of(about: &Description) -> Duty {
    let path = about.place.as_ref().map_or("", |place| &place.path);
    let is_foreign = about.origin < Origin::Program;
    let is_initialiser =
        about.identity.ends_with(".<clinit>") || about.identity.ends_with(".cctor");
    if SHUT_DOWN.has(&about.identity) {
        Duty::ShutDown
    } else if is_initialiser || (is_foreign && START_UP.has(&about.identity)) || LOADERS.has(path) {
        Duty::StartUp
    } else if about.origin >= Origin::Dependency {
        let function = text::after_last(&about.label, &[':', '.', '#']);
        let is_ruby_constructor = function == "initialize" && path.ends_with(".rb");
        if CONSTRUCTORS.has(function) || is_ruby_constructor {
            Duty::Work
        } else {
            by_words(function)
        }
    } else {
        Duty::Work
    }
}

fn by_words(function: &str) -> Duty {
    let mut words = text::words_of(function).join("_");
    for pair in ["set_up", "start_up", "shut_down", "tear_down", "clean_up"] {
        if words.contains(pair) {
            words = words.replace(pair, &pair.replace('_', ""));
        }
    }
    let duty = words.split('_').find_map(|word| {
        let start = START_WORDS.has(word).then_some(Duty::StartUp);
        start.or_else(|| END_WORDS.has(word).then_some(Duty::ShutDown))
    });
    duty.unwrap_or(Duty::Work)
}

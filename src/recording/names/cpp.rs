//! C++: operators, and the namespaces of its libraries.

use super::table::{Table, classify};
use super::{Origin, c};

static PLUMBING: Table = Table::new(
    "std::function::* std::_Function_handler::* std::__function::* std::invoke std::__invoke*
    std::_Bind* std::thread::_* std::__thread_proxy std::__thread_execute std::__future_base::*
    std::for_each std::apply std::__apply_impl std::call_once std::ranges::__for_each_fn::*
    std::coroutine_handle::* __gnu_cxx::__ops::* __gnu_cxx::__normal_iterator::* __invoke* _M_invoke",
);
static STANDARD: Table = Table::new("std v8 node operator~new* operator~delete*");
static DEPENDENCIES: Table = Table::new(
    "boost absl folly fmt spdlog google grpc grpc_core Eigen nlohmann rapidjson simdjson tbb asio
    rocksdb leveldb re2 cv at c10 torch pybind11 tcmalloc snappy YAML Poco QString QObject QWidget",
);
const OPERATOR: &str = "operator";
/// Operator symbols, the longest first, so that `<<=` is not read as `<<` or `<`.
const SIGNS: &str = "<=> <<= >>= ->* () [] -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= \
    + - * / % & | ^ ~ ! = < > ,";

pub fn origin(path: &str, root: &str) -> Option<Origin> {
    classify(path, &[(&PLUMBING, Origin::Plumbing)])
        .or_else(|| c::is_reserved(root).then_some(Origin::Library))
        .or_else(|| {
            classify(
                root,
                &[
                    (&STANDARD, Origin::Library),
                    (&DEPENDENCIES, Origin::Dependency),
                ],
            )
        })
}

/// Inline namespaces only version a library's ABI, and source code never spells them.
pub fn is_inline_namespace(part: &str) -> bool {
    matches!(part, "__cxx11" | "__1" | "__ndk1" | "_V2")
}

/// The length of the operator name, such as `operator<<`, at the start of `text`, if there is one.
pub fn operator_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(OPERATOR)?;
    let length = if rest.starts_with(' ') {
        // `new[]`, or the type of a conversion.
        rest.find(['(', '<']).unwrap_or(rest.len())
    } else {
        let sign = SIGNS.split(' ').find(|sign| rest.starts_with(sign))?;
        let is_less_with_template =
            sign == "<<" && rest[sign.len()..].starts_with(char::is_alphabetic);
        if is_less_with_template {
            "<".len()
        } else {
            sign.len()
        }
    };
    Some(OPERATOR.len() + length)
}

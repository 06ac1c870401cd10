//! What fuzzing found, cut down.

use callsight_parser::read;

#[test]
fn a_saved_profile_with_two_arcs_for_one_pair_is_refused() {
    let arc = r#"{"caller":0,"callee":0,"calls":1}"#;
    let file = format!(
        r#"{{"version":1,"profiles":[{{"format":"gprof","unit":"seconds","total":1,
        "functions":[{{"name":"f","self":1,"total":1,"calls":1}}],"arcs":[{arc},{arc}]}}]}}"#
    );
    assert!(read(file.as_bytes()).unwrap_err().to_string().contains("to function 0 twice"));
}

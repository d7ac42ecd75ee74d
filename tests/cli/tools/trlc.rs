use super::{faults, gaps, outline, patched, read_need};
use crate::support::{Workspace, column};

const RECORDS: &str = r#"package Gate
import Model
import Road

section "Arm" {
    Model.Req Lift {
        note = "Not { a record } // nor a comment"
        text = '''The arm shall lift
                  within 4 s.'''
        asil = Model.Asil.B
        version = 2
        from = [Road.Flow@1]
    }
}
/* Model.Req Gone { } */
Model.Test Try { text = "See the \"arm\" lift within 4 s, as [[Lift]] or [[Rise]] says." checks = [Lift@2,] level = Level.high done = false }
"#;

#[test]
fn records_are_read_without_their_model() {
    let workspace = Workspace::new(&[("gate.trlc", RECORDS)]);
    assert_eq!(
        outline(&workspace),
        ["Gate.Lift gate.trlc:6 from>Road.Flow[version==1]", "Gate.Try gate.trlc:16 checks>Gate.Lift[version==2]"]
    );
    let need = read_need(&workspace, "Gate.Lift");
    assert_eq!([&need["content"], &need["asil"], &need["type"]], ["The arm shall lift\nwithin 4 s.", "B", "Req"]);
    assert!(gaps(&workspace).starts_with("1 link could not be followed into the package Road"), "{}", gaps(&workspace));
    let lines = patched(&workspace, "Gate.Lift --from 4s --to 3s");
    assert!(lines[0] == "within 3 s.'''" && lines[1].contains(r#"\"arm\" lift within 3 s, as"#), "{lines:?}");
}

#[test]
fn a_fault_costs_no_more_than_its_record() {
    for (old, new, expected) in [
        ("a comment\"", "a comment", "gate.trlc:7: this string"),
        ("]\n    }\n}", "]", "gate.trlc:6: no `}` closes this record"),
    ] {
        let workspace = Workspace::new(&[("gate.trlc", &RECORDS.replace(old, new))]);
        assert_eq!(outline(&workspace).len(), 2);
        assert!(gaps(&workspace).contains(expected), "{}", gaps(&workspace));
    }
}

#[test]
fn lobster_tags_are_pinned_and_those_of_another_system_are_one_gap() {
    let code = "def lift():\n    # lobster-trace: Gate.Lift@1, Gate.Typo\n    # lobster-exclude: Gate.Other\n    pass\n\n# @verifies OLD-1, OLD-2, OLD-3\n";
    let result = Workspace::new(&[("gate.trlc", RECORDS), ("gate.py", code)]).json("check");
    assert_eq!(faults(&result), ["stale-pin Gate.Lift gate.py:2", "unknown-marker Gate.Typo gate.py:2"]);
    assert!(column(&result["gaps"], "message").concat().contains("markers name 3 IDs that no need has: OLD-1"));
}

#[test]
fn an_abstract_method_holds_no_value() {
    let records =
        "package P\nT R { text = \"The `Handle` class shall provide an operator for two `Handle` objects.\" }\n";
    let workspace =
        Workspace::new(&[("p.trlc", records), ("a.h", "class A {\n    virtual int Open(Handle) = 0;\n};\n")]);
    assert!(column(&workspace.json("check")["disagreements"], "id").is_empty());
}

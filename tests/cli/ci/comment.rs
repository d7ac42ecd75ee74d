//! A comment keeps to its size, and keeps what must be updated.

use super::half_changed;
use crate::support::need;

#[test]
fn what_must_be_updated_is_the_last_to_go() {
    let wrong =
        (0..120).map(|n| need("spec", &format!("WRONG_{n:03}"), "links: REQ_1", "The door is closed within 80 ms."));
    let others = (0..900).map(|n| need("test", &format!("OTHER_{n:03}"), "links: REQ_1", "The door is closed."));
    let workspace = half_changed(&[("more.rst", &wrong.chain(others).collect::<String>())]);
    for command in ["diff", "diff --all", "change REQ_1 --from '80 ms' --to '60 ms'"] {
        let comment = workspace.stdout(&format!("{command} --format markdown"));
        assert!(comment.len() <= 65_536, "{command}: {}", comment.len());
        assert_eq!(comment.starts_with("<!-- knockon -->\n"), command.starts_with("diff"));
        let open = comment.split("<details>").next().unwrap();
        assert_eq!((0..120).find(|n| !open.contains(&format!("WRONG_{n:03}"))), None, "{command}");
    }
}

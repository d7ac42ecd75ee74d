//! The scope in a monorepo.

use serde_json::json;

use super::{factor, places};
use crate::support::Workspace;

fn monorepo() -> Workspace {
    Workspace::new(&[
        ("package.json", r#"{"private": true, "workspaces": ["packages/*"]}"#),
        ("packages/core/package.json", r#"{"name": "core", "version": "1.0.0", "main": "index.js"}"#),
        ("packages/core/index.js", "export function netPrice() {}\n"),
        ("packages/cart/package.json", r#"{"name": "cart", "main": "index.js", "dependencies": {"core": "*"}}"#),
        (
            "packages/cart/index.js",
            "import { netPrice } from 'core';\nexport function cartTotal() {\n  netPrice();\n}\n",
        ),
        ("packages/shop/package.json", r#"{"name": "shop", "dependencies": {"cart": "*"}}"#),
        ("packages/shop/index.js", "import { cartTotal } from 'cart';\nfunction pay() {\n  cartTotal();\n}\n"),
        ("packages/blog/package.json", r#"{"name": "blog"}"#),
        ("packages/blog/index.js", "widget.netPrice();\n"),
    ])
}

#[test]
fn the_scope_is_the_packages_that_depend_on_it() {
    let result = monorepo().json("map netPrice");
    assert_eq!(
        places(&result, "must_change"),
        ["packages/cart/index.js:1", "packages/cart/index.js:3", "packages/core/index.js:1"]
    );
    assert_eq!(places(&result, "out_of_scope"), ["packages/blog/index.js:1"]);
    assert!(places(&result, "likely_affected").is_empty());
    assert_eq!(result["scope"]["packages_not_inspected"], json!(["blog", "shop"]));
}

#[test]
fn deep_goes_through_every_dependent_package() {
    let result = monorepo().json("map netPrice --deep");
    assert_eq!(places(&result, "likely_affected"), ["packages/shop/index.js:3"]);
    assert_eq!(result["scope"]["packages_not_inspected"], json!(["blog"]));
}

#[test]
fn a_published_package_has_consumers_that_cannot_be_listed() {
    let workspace = monorepo();
    let result = workspace.json("map netPrice");
    assert_eq!((factor(&result, "consumer_reach").0, &result["risk"]["level"]), (Some(3), &json!("high")));
    assert!(workspace.stdout("map netPrice").contains("core is published, so it has consumers that cannot be listed"));
    assert_eq!(
        factor(&workspace.json("map cartTotal"), "consumer_reach"),
        (Some(2), "used by other owners or packages: shop".into())
    );
}

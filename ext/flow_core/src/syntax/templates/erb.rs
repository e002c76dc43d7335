//! ERB, whose tags Rails finds with no regard for the HTML around them.

use super::indented::opens_block;
use super::ruby::Ruby;

pub(super) fn translate<'a>(mut rest: &'a str, ruby: &mut Ruby<'a>) {
    while let Some((tag, after)) = rest.split_once("<%").and_then(|(_, inside)| inside.split_once("%>")) {
        rest = after;
        let tag = tag.strip_suffix(['-', '=']).unwrap_or(tag);
        let code = tag.strip_prefix("==").or_else(|| tag.strip_prefix(['=', '-'])).unwrap_or(tag);
        let is_comment = code.trim_start().starts_with('#') && !code.contains('\n');
        if tag.starts_with(['#', '%']) || is_comment {
            continue;
        }
        if tag.starts_with('=') && !opens_block(code) {
            ruby.show(code);
        } else {
            ruby.put("", code, ";");
        }
    }
}

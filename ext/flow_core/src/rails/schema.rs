//! Which columns each table has, from db/schema.rb or db/structure.sql.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use sqlparser::ast::{CreateTable, Statement};
use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use super::Rails;
use crate::Name;
use crate::syntax::{Call, File};

pub(super) fn read_schema_rb(file: &File, rails: &mut Rails) {
    file.root.walk(&mut |node| {
        let Some(call) = node.as_call().filter(|call| call.name == "create_table") else { return };
        let (Some(table), Some(block)) = (call.args.first().and_then(|it| it.literal_name()), &call.block) else {
            return;
        };
        let columns = block.body.statements().iter().filter_map(|statement| statement.as_call()).flat_map(columns_of);
        rails.schema.insert(table, columns.chain(["id".into()]).collect());
        for column in block.body.statements().iter().filter_map(|statement| statement.as_call()) {
            if is_structured(&column.name) || column.keyword("array").is_some() {
                rails.structured_columns.extend(columns_of(column).into_iter().map(|name| (table, name)));
            }
        }
    });
}

fn is_structured(column_type: &str) -> bool {
    matches!(column_type, "json" | "jsonb" | "hstore") || column_type.ends_with("[]")
}

fn columns_of(call: &Call) -> Vec<Name> {
    let names = call.args.iter().map_while(|name| name.literal_name());
    match call.name.as_str() {
        "index" | "check_constraint" => vec![],
        "timestamps" => vec!["created_at".into(), "updated_at".into()],
        "references" | "belongs_to" => {
            names.flat_map(|name| [format!("{name}_id").into(), format!("{name}_type").into()]).collect()
        }
        "column" => names.take(1).collect(),
        _ => names.collect(),
    }
}

/// A table that cannot be parsed has no columns on record, so any name may be one.
pub(super) fn read_structure_sql(sql: &str, rails: &mut Rails) {
    // A dump also holds functions and commands that no parser here knows, so each table is parsed by itself.
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mi-u)^(?:CREATE|ALTER|INSERT|COMMENT ON|DROP|SET) ").expect("a valid pattern"));
    let starts: Vec<usize> = START.find_iter(sql).map(|start| start.start()).chain([sql.len()]).collect();
    let statements = starts.par_windows(2).map(|ends| &sql[ends[0]..ends[1]]);
    for table in statements.filter_map(table_in).collect::<Vec<_>>() {
        let Some(name) = table.name.0.last().and_then(|part| part.as_ident()) else { continue };
        let name = Name::new(&name.value);
        rails.schema.insert(name, table.columns.iter().map(|column| Name::new(&column.name.value)).collect());
        for column in &table.columns {
            if is_structured(column.data_type.to_string().to_lowercase().trim_start_matches("public.")) {
                rails.structured_columns.insert((name, Name::new(&column.name.value)));
            }
        }
    }
}

fn table_in(statement: &str) -> Option<CreateTable> {
    statement.split_whitespace().take(3).find(|word| word.eq_ignore_ascii_case("table"))?;
    let dialects: [&dyn Dialect; 3] = [&PostgreSqlDialect {}, &MySqlDialect {}, &SQLiteDialect {}];
    let parse = |dialect| match Parser::new(dialect).try_with_sql(statement).ok()?.parse_statement().ok()? {
        Statement::CreateTable(table) => Some(table),
        _ => None,
    };
    statement.get(..6).filter(|word| word.eq_ignore_ascii_case("create"))?;
    dialects.into_iter().find_map(parse)
}

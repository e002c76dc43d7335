// Real documents against the published JSON Schema.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { everyFlow, exampleFlow, root } from "./support.js";

const schema = JSON.parse(readFileSync(`${root}/docs/flow-document.schema.json`, "utf8"));
// The published schema allows keys that later versions add. Today's output must have none that it does not describe.
for (const type of [schema, ...Object.values(schema.$defs)]) if (type.properties) type.additionalProperties = false;
const validate = new Ajv({ validateFormats: false, allowUnionTypes: true }).compile(schema);

test("every flow of an app is valid", (context) => {
  const flows = everyFlow("json");
  for (const [entryPoint, json] of flows) {
    assert.ok(validate(JSON.parse(json)), `${entryPoint}: ${JSON.stringify(validate.errors)}`);
  }
  context.diagnostic(`${flows.length} documents`);
});

test("an operation of an unknown type is not", () => {
  const flow = JSON.parse(exampleFlow("CheckoutsController#create", "json"));
  flow.steps[0].operations[0].type = "jump";
  assert.equal(validate(flow), false);
});

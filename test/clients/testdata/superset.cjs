// Connects a Superset to a database, makes a chart, opens it in a browser, and prints what was shown.
const { chromium } = require("playwright-core");

const [site, database, screenshot] = process.argv.slice(2);

async function visit(page) {
  page.setDefaultTimeout(240_000);
  await page.route((url) => url.origin !== site, (route) => route.abort());
  await page.goto(`${site}/login/`);
  await page.fill("#username", "admin");
  await page.fill("#password", process.env.ADMIN_PASSWORD);
  await Promise.all([page.waitForURL("**/welcome/", { waitUntil: "commit" }), page.click("input[type=submit]")]);

  const api = async (path, data) => {
    const response = await page.request.fetch(`${site}/api/v1/${path}`, { method: data ? "POST" : "GET", data, timeout: 240_000 });
    if (!response.ok()) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  const connection = { database_name: "Penstock", sqlalchemy_uri: database };
  await api("database/test_connection/", connection);
  const { id } = await api("database/", connection);
  const tables = await api(`database/${id}/tables/?q=(schema_name:finance)`);
  console.log("tables:", tables.result.map((table) => table.value).join(", "));

  const dataset = await api("dataset/", { database: id, schema: "finance", table_name: "balances" });
  const { columns } = (await api(`dataset/${dataset.id}`)).result;
  console.log("columns:", columns.sort((a, b) => a.id - b.id).map((column) => column.column_name).join(", "));

  const metric = { expressionType: "SIMPLE", aggregate: "SUM", column: { column_name: "balance" }, label: "SUM(balance)" };
  const form = { viz_type: "echarts_timeseries_bar", x_axis: "city", metrics: [metric], show_value: true, x_axis_sort: metric.label, x_axis_sort_asc: false };
  const chart = await api("chart/", {
    slice_name: "Balance by city", viz_type: form.viz_type, datasource_id: dataset.id, datasource_type: "table", params: JSON.stringify(form),
  });
  const [answer] = await Promise.all([page.waitForResponse("**/api/v1/chart/data*"), page.goto(`${site}/explore/?slice_id=${chart.id}`)]);
  const bars = (await answer.json()).result[0].data.filter((row) => row.city && row.city !== "<NULL>");
  console.log("bars:", bars.map((row) => `${row.city} ${row[metric.label]}`).sort().join(", "));

  await page.waitForSelector(".chart-container canvas");
  // The bars grow into place.
  await page.waitForTimeout(3000);
  await page.screenshot({ path: screenshot });
}

async function main() {
  const browser = await chromium.launch({ executablePath: process.env.BROWSER });
  try {
    await visit(await browser.newPage({ viewport: { width: 1440, height: 800 } }));
  } finally {
    await browser.close();
  }
}

main();

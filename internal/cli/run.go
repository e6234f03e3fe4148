package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/penstockdb/penstock/internal/extension"
	"github.com/penstockdb/penstock/internal/pipeline"
	"github.com/penstockdb/penstock/internal/session"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
	"github.com/penstockdb/penstock/wire"
)

// runner is the run command.
type runner struct {
	*database
	parameters parameters
	explain    choice
	show       string
	schema     bool
}

// explainOptions has the options of EXPLAIN for each value of --explain.
var explainOptions = map[string]string{"text": "FORMAT text", "rules": "RULES", "json": "FORMAT json", "mermaid": "FORMAT mermaid"}

func runCommand(extensions []extension.Extension) *cobra.Command {
	r := &runner{explain: choice{"", []string{"text", "rules", "json", "mermaid"}}}
	cmd := &cobra.Command{
		Use:   "run PIPELINE.yaml [PATH]...",
		Short: "Run a pipeline, and write its outputs",
		Long: `Run a pipeline, and write its outputs.

The whole file is checked first. Each PATH becomes a table named after it. Files are written only under
--allow, and tables only with --data. A pipeline that writes nothing prints the rows of its last task.`,
		Example: `  penstock run --allow reports --param year=2025 sales.yaml data/`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && !r.schema {
				return errors.New("name the pipeline's file")
			}
			return nil
		},
		RunE: r.run,
	}
	flags := cmd.Flags()
	r.parameters.addTo(cmd)
	r.explain.addTo(cmd, "explain", "show the plan, and run nothing")
	flags.Lookup("explain").NoOptDefVal = "text"
	flags.StringVar(&r.show, "show", "", "print the rows of a `task`, and write nothing")
	flags.BoolVar(&r.schema, "schema", false, "print the JSON Schema of this program's pipelines, for an editor")
	r.database = addDatabaseFlags(cmd, extensions, "", "warn")
	return cmd
}

// parameters is the flag that gives a pipeline its parameters.
type parameters []string

func (p *parameters) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(p), "param", nil, "a parameter of the pipeline, as `name=value`; repeatable")
}

func (p parameters) load(path string) (*pipeline.Pipeline, error) {
	arguments := map[string]string{}
	for _, pair := range p {
		name, text, ok := strings.Cut(pair, "=")
		if _, repeated := arguments[name]; !ok || repeated {
			return nil, fmt.Errorf("--param %s: give each parameter once, as name=value", name)
		}
		arguments[name] = text
	}
	return pipeline.Load(path, arguments)
}

func (r *runner) run(cmd *cobra.Command, args []string) error {
	if r.schema {
		return r.use(cmd, nil, func(engine *session.Engine) error {
			return pipeline.WriteSchema(cmd.OutOrStdout(), engine.Extensions())
		})
	}
	p, err := r.parameters.load(args[0])
	if err != nil {
		return err
	}
	r.config.Extensions = append(p.Extensions(true), r.config.Extensions...)
	return r.use(cmd, args[1:], func(engine *session.Engine) error {
		plan, err := p.Check(cmd.Context(), engine)
		if err != nil {
			return err
		}
		defer plan.Close()
		if r.explain.value == "" && r.show == "" && len(plan.Outputs()) > 0 {
			return write(cmd, plan)
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		notices := notices{cmd.ErrOrStderr()}
		if r.explain.value != "" {
			err = plan.Explain(cmd.Context(), r.show, explainOptions[r.explain.value], &linePrinter{notices, out})
		} else {
			err = plan.Show(cmd.Context(), r.show, &tablePrinter{notices: notices, out: out})
		}
		return cmp.Or(err, out.Flush())
	})
}

func write(cmd *cobra.Command, plan *pipeline.Plan) error {
	started := time.Now()
	stop := showOutputProgress(cmd.ErrOrStderr(), plan.Outputs())
	err := plan.Run(cmd.Context())
	if stop(); err != nil {
		return err
	}
	var summary strings.Builder
	for _, o := range plan.Outputs() {
		fmt.Fprintf(&summary, "wrote %s\n", describeOutput(o))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%sdone in %v\n", summary.String(), time.Since(started).Round(time.Millisecond))
	return err
}

func describeOutput(o *pipeline.Output) string {
	rows, noun, name := o.Progress.Rows.Load(), "rows", printable(o.Name)
	if rows == 1 {
		noun = "row"
	}
	if !o.IsFile() {
		name = "table " + name
	}
	return fmt.Sprintf("%d %s to %s", rows, noun, name)
}

// showOutputProgress shows on a terminal how far each output is. How many rows are to come is not known.
func showOutputProgress(w io.Writer, outputs []*pipeline.Output) (stop func()) {
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetRenderBlankState(false))
	return redraw(w, func() {
		var parts []string
		for _, o := range outputs {
			parts = append(parts, describeOutput(o))
		}
		bar.Describe(strings.Join(parts, ", "))
		_ = bar.Add(1)
	}, func() { _ = bar.Clear() })
}

// linePrinter prints rows of one text as they are, so that a plan can be piped on.
type linePrinter struct {
	notices
	out *bufio.Writer
}

func (*linePrinter) Describe([]wire.Column) error { return nil }
func (*linePrinter) Complete(string) error        { return nil }

func (p *linePrinter) Rows(_ []wire.Column, rows *vector.Batch, _ *types.Settings) (err error) {
	for i := 0; i < rows.Len && err == nil; i++ {
		_, err = fmt.Fprintln(p.out, printable(rows.Cols[0].Value(i).Bytes))
	}
	return err
}

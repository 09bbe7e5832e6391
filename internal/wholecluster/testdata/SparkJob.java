/** Ends once its executors have registered: spark-defaults.conf makes the context wait for them all. */
public class SparkJob {
  public static void main(String[] args) {
    new org.apache.spark.api.java.JavaSparkContext().stop();
  }
}
